import type { JSX } from "preact";
import { NumberField } from "../../components/NumberField";
import { Select } from "../../components/Select";
import { WarningList } from "../../components/WarningList";
import { currentTable, filterReport, resolvedSettings, settingsWithoutThreshold } from "../../state/signals";

import { bindSetting } from "../common/bind-setting";
import { Figure } from "../common/Figure";
import { HideableControl } from "../common/HideableControl";
import { Section } from "../common/Section";
import { FilterComparison } from "./FilterComparison";
import { PrototypeSweep } from "./PrototypeSweep";
import { RemovalTable } from "./RemovalTable";
import { ThresholdSlider } from "./ThresholdSlider";

const EXPLANATION = (
  <>
    <p>
      A few prototypes, each with a class, are trained by LVQ1: the prototype <i>w</i> nearest to a row <i>x</i> moves
      towards it if their classes agree, and away if not.
    </p>
    <p class="formula">Δw = ± η(t) · (x − w)</p>
    <p>
      Each prototype then owns a cell of the rows nearest to it. In the paper, a row's weight is its own class's share
      of its cell, averaged over many runs from different starts.
    </p>
    <p>
      The automatic defaults leave the row itself out of its cell, and add boosted trees that were trained without it.
      Together these give <i>q</i>, the probability of each class for a row like it. A row's weight is about <i>q</i> of
      its own class. A noise model <i>T</i> says how often each class is recorded as each other, and is fitted to the
      labels.
    </p>
    <p class="formula">P(label is wrong) = 1 − q(label) · T(label → label) ÷ Σ q(class) · T(class → label)</p>
    <p>
      The default threshold sets aside the rows that these probabilities single out. Where classes overlap, a low weight
      alone is no sign of a wrong label.
    </p>
  </>
);

const HEADER_PROPS = {
  stepNumber: 2,
  title: "Filter",
  subtitle: "Which rows should be doubted?",
  phase: "filter",
} as const;

/** The selectable fractions of labels to flip. */
const FLIP_FRACTIONS = [0.05, 0.1, 0.2, 0.3, 0.4];

/** Returns the options for `FLIP_FRACTIONS` and `currentFraction`, which a link can set to any value. */
function getFlipOptions(currentFraction: number | undefined): [number, string][] {
  const fractions = new Set(FLIP_FRACTIONS);
  if (currentFraction) fractions.add(currentFraction);
  return [...fractions].sort().map((fraction) => [fraction, `${Math.round(100 * fraction)}% of labels`]);
}

export function FilterSection(): JSX.Element {
  const classNames = currentTable.value?.overview.classes ?? [];
  const report = filterReport.value;
  const defaults = resolvedSettings.value.default_filter;
  if (classNames.length === 0) {
    return <Section {...HEADER_PROPS} summary="With no label, there is nothing to doubt: all rows are kept." />;
  }
  const flipOptions = getFlipOptions(settingsWithoutThreshold.value.table?.flip);
  return (
    <Section
      {...HEADER_PROPS}
      lab="filter"
      summary={report?.sentence}
      controls={
        <>
          <HideableControl name="threshold">
            <ThresholdSlider />
          </HideableControl>
          <HideableControl name="prototypes">
            <NumberField
              label="Prototypes"
              placeholder={defaults.prototype_count}
              {...bindSetting("filter", "prototypes")}
            />
          </HideableControl>
          <HideableControl name="flip">
            <Select
              label="Flip on purpose"
              {...bindSetting("table", "flip")}
              options={[[undefined, "No labels"], ...flipOptions]}
            />
          </HideableControl>
        </>
      }
      advancedControls={
        <>
          <NumberField label="Runs" placeholder={defaults.run_count} {...bindSetting("filter", "runs")} />
          <NumberField label="Epochs" placeholder={defaults.epoch_count} {...bindSetting("filter", "epochs")} />
          <NumberField
            label="Learning rate"
            allowFraction
            placeholder={defaults.learning_rate}
            {...bindSetting("filter", "learning-rate")}
          />
        </>
      }
      disclosures={
        <>
          <FilterComparison classNames={classNames} />
          <PrototypeSweep />
        </>
      }
      explanation={EXPLANATION}
      getPinnedNotes={() => report?.notices ?? []}
    >
      <WarningList warnings={report?.notices} />
      <div class="two-column">
        <Figure figure={{ kind: "weights" }} title="Weights" />
        <div>
          {report && <RemovalTable report={report} classNames={classNames} />}
          {report && report.label_errors.length > 0 && (
            <div class="error-pairs">
              <Figure figure={{ kind: "error-pairs" }} title="Suspected label errors">
                <small>click a bar to list its rows</small>{" "}
              </Figure>
            </div>
          )}
        </div>
        <Figure figure={{ kind: "scatter", kept: false }} title="All rows" />
        <Figure figure={{ kind: "scatter", kept: true }} title="Kept rows" />
      </div>
    </Section>
  );
}
