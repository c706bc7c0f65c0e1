import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { BarChart } from "../../components/BarChart";
import { Button } from "../../components/Button";
import { Select } from "../../components/Select";
import { selectHistogramBar } from "../../state/selection";
import { selectionDescription } from "../../state/selection-description";
import { setColumnRoles } from "../../state/settings-actions";
import { moveToFront } from "../../utils/array";
import { joinCssClasses } from "../../utils/css";
import { formatInteger } from "../../utils/format";
import { type ColumnOverview, getClassMarker, type Role } from "../../wasm/ui";

const ROLE_OPTIONS: [Role, string][] = [
  ["number", "Number"],
  ["category", "Category"],
  ["label", "Label"],
  ["group", "Group"],
  ["ignored", "Ignored"],
];

/** Upper bound on the number of cards that are visible without scrolling, at the maximum page width. */
const MAX_ONSCREEN_CARD_COUNT = 10;
const INITIAL_CARD_LIMIT = 60;
/** Number of cards that the "more" button adds. */
const CARD_LIMIT_INCREMENT = 200;

function ColumnHistogram({ column, columnIndex }: { column: ColumnOverview; columnIndex: number }): JSX.Element {
  return (
    <BarChart
      reference={column.histogram}
      selected={selectionDescription.value?.histograms[columnIndex]}
      getColor={column.role === "label" ? (index) => getClassMarker(index).color : undefined}
      onSelect={(barIndex) => selectHistogramBar(columnIndex, barIndex)}
    />
  );
}

interface ColumnCardsProps {
  columns: ColumnOverview[];
  /** Whether the user can change the column roles. */
  isEditable: boolean;
}

/** A card for each column, with its role, histogram and first values. The label column comes first. */
export function ColumnCards({ columns, isEditable }: ColumnCardsProps): JSX.Element {
  const cardLimit = useSignal(INITIAL_CARD_LIMIT);
  // The cards hold most of the page's DOM nodes, so offscreen cards defer their details until a scroll or focus event.
  const rendersAllDetails = useSignal(false);
  const renderAllDetails = (): void => {
    rendersAllDetails.value = true;
  };
  const renderedColumns = moveToFront(columns, (column) => column.role === "label").slice(0, cardLimit.value);
  const remainingCount = columns.length - renderedColumns.length;
  return (
    <section
      class="column-cards scroll-container"
      aria-label="Columns"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a scroll container must be focusable to scroll by keyboard
      tabIndex={0}
      onScroll={renderAllDetails}
      onFocusIn={renderAllDetails}
    >
      {renderedColumns.map((column, index) => {
        const isOffscreen = index >= MAX_ONSCREEN_CARD_COUNT;
        const hasDetails = !isOffscreen || rendersAllDetails.value;
        return (
          <div
            key={column.name}
            class={joinCssClasses(
              "column-card",
              column.role === "label" && "label",
              column.role === "ignored" && "ignored",
              isOffscreen && "offscreen",
            )}
          >
            <h3 title={column.name}>{column.name}</h3>
            {isEditable && hasDetails && (
              <Select
                label={`Role of ${column.name}`}
                hideLabel
                value={column.role}
                options={ROLE_OPTIONS}
                onChange={(role) => {
                  if (role) setColumnRoles([column.name], role);
                }}
              />
            )}
            {hasDetails && <ColumnHistogram column={column} columnIndex={columns.indexOf(column)} />}
            <p title={column.summary}>{column.summary}</p>
            <ol>{hasDetails && column.preview_cells.map((cell, rowIndex) => <li key={rowIndex}>{cell}</li>)}</ol>
          </div>
        );
      })}
      {remainingCount > 0 && (
        <Button
          onClick={() => {
            cardLimit.value += CARD_LIMIT_INCREMENT;
          }}
        >
          {formatInteger(remainingCount)} more
        </Button>
      )}
    </section>
  );
}
