/** Whether the page is in a frame of another page, whose scroll position, focus and history it must leave alone. */
export const IS_EMBEDDED = window.top !== window;
