import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { createSaveScheduler, MAX_SAVE_DEFERRAL_MS, SAVE_DELAY_MS } from "../../www/state/save-scheduler.ts";

/** Creates a save scheduler on mock timers. `savedValues` lists the values whose saves have run. */
function createFixture(context: TestContext, shouldDefer = () => false) {
  const { timers } = context.mock;
  timers.enable({ apis: ["setInterval", "Date"] });
  const scheduleSave = createSaveScheduler(shouldDefer);
  const savedValues: string[] = [];
  const scheduleValue = (key: string, value: string) => scheduleSave(key, () => savedValues.push(value));
  return { timers, savedValues, scheduleValue };
}

test("saves with one key are coalesced, and do not extend the delay", (context) => {
  const { timers, savedValues, scheduleValue } = createFixture(context);
  scheduleValue("session", "first");
  timers.tick(SAVE_DELAY_MS - 1);
  scheduleValue("session", "second");
  assert.deepEqual(savedValues, []);
  timers.tick(1);
  assert.deepEqual(savedValues, ["second"]);
});

test("saves with different keys all run", (context) => {
  const { timers, savedValues, scheduleValue } = createFixture(context);
  scheduleValue("session 1", "first");
  scheduleValue("session 2", "second");
  timers.tick(SAVE_DELAY_MS);
  assert.deepEqual(savedValues, ["first", "second"]);
});

test("a key can be scheduled again after its save", (context) => {
  const { timers, savedValues, scheduleValue } = createFixture(context);
  scheduleValue("session", "first");
  timers.tick(SAVE_DELAY_MS);
  scheduleValue("session", "second");
  timers.tick(MAX_SAVE_DEFERRAL_MS);
  assert.deepEqual(savedValues, ["first", "second"]);
});

test("a deferred save runs when the deferral ends", (context) => {
  let isBusy = true;
  const { timers, savedValues, scheduleValue } = createFixture(context, () => isBusy);
  scheduleValue("session", "first");
  timers.tick(2 * SAVE_DELAY_MS);
  assert.deepEqual(savedValues, []);
  isBusy = false;
  timers.tick(SAVE_DELAY_MS);
  assert.deepEqual(savedValues, ["first"]);
});

test("a save is not deferred beyond MAX_SAVE_DEFERRAL_MS", (context) => {
  const { timers, savedValues, scheduleValue } = createFixture(context, () => true);
  scheduleValue("session", "first");
  timers.tick(MAX_SAVE_DEFERRAL_MS - 1);
  assert.deepEqual(savedValues, []);
  timers.tick(SAVE_DELAY_MS);
  assert.deepEqual(savedValues, ["first"]);
});
