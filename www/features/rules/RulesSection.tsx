import type { JSX } from "preact";
import { Checkbox } from "../../components/Checkbox";
import { ConfusionTable } from "../../components/ConfusionTable";
import { Disclosure } from "../../components/Disclosure";
import { NumberField } from "../../components/NumberField";
import { RadioGroup } from "../../components/RadioGroup";
import { WarningList } from "../../components/WarningList";

import { updateSettings } from "../../state/settings-actions";
import { currentTable, isLabeled, report, resolvedSettings } from "../../state/signals";

import { bindSetting } from "../common/bind-setting";
import { Figure } from "../common/Figure";
import { HideableControl } from "../common/HideableControl";
import { Section } from "../common/Section";
import { DecisionRegions } from "./DecisionRegions";
import { ExplainControls } from "./ExplainControls";
import { ModelComparison } from "./ModelComparison";
import { NetworkDraft } from "./NetworkDraft";
import { CRISP_NETWORK, getNetworkType, NETWORK_TYPES } from "./network-type";
import { PredictFileForm } from "./PredictFileForm";
import { PredictRowForm } from "./PredictRowForm";
import { RuleList } from "./RuleList";
import { ShapeControls } from "./ShapeControls";

const EXPLANATION = (
  <>
    <p>
      A Feature Space Mapping network is a few nodes, each a region that speaks for one class, and an ELSE class for all
      the rest. Most nodes are a product of one membership function for each feature, so they read as rules.
    </p>
    <p class="formula">activation(x) = f₁(x₁) · f₂(x₂) · … · fₙ(xₙ)</p>
    <p>
      The network grows: where it makes most errors, a node of each allowed shape is tried, and the best is kept.
      Conditions that do not pay for themselves are dropped. Rectangles give crisp rules; other shapes give softer
      borders with fewer nodes.
    </p>
    <p>
      One cross-validation repeats all of this, the filter included, without its test rows. It selects the size of the
      crisp rules, draws the accuracy curve, gives the held-out accuracy and calibrates the probabilities.
    </p>
  </>
);

export function RulesSection(): JSX.Element {
  const { rules, score, growth: validationCurve = [] } = report.value ?? {};
  const { default_rules: defaults } = resolvedSettings.value;
  const setNetworkType = (networkType: string | undefined): void => {
    // An empty list selects the default shapes.
    const mixedShapes = defaults.shapes.length > 1 ? [] : ["all"];
    const shapes = networkType === CRISP_NETWORK ? ["rectangular"] : mixedShapes;
    updateSettings("rules", { shapes, nodes: undefined, explain: undefined });
  };
  const getPinnedNotes = (): string[] => {
    if (!rules) return [];
    return [...rules.details, ...rules.notices];
  };
  return (
    <Section
      stepNumber={4}
      title="Rules"
      subtitle={isLabeled.value ? "What separates the classes?" : "What describes the clusters?"}
      phase="rules"
      lab="rules"
      summary={rules?.sentence}
      controls={
        <HideableControl name="shapes">
          <RadioGroup
            label="Network"
            value={getNetworkType()}
            options={NETWORK_TYPES.map((name) => [name, name])}
            onChange={setNetworkType}
          />
          {isLabeled.value && (
            <RadioGroup
              label="Learn from"
              {...bindSetting("rules", "rows")}
              value={resolvedSettings.value.training_rows}
              options={[
                ["kept", "Kept rows"],
                ["all", "All rows"],
              ]}
            />
          )}
          <NumberField label="Nodes" {...bindSetting("rules", "nodes")} />
        </HideableControl>
      }
      advancedControls={
        <>
          <ShapeControls />
          <NumberField
            label="Minkowski norm"
            allowFraction
            placeholder={defaults.norm}
            {...bindSetting("rules", "norm")}
          />
          <Checkbox label="Weigh classes equally" {...bindSetting("rules", "balance")} />
          <Checkbox label="Rotate bicentral nodes" {...bindSetting("rules", "rotate")} />
        </>
      }
      disclosures={
        rules && (
          <>
            {score && rules.explained_class === undefined && (
              <Disclosure title="Which classes are confused?">
                <ConfusionTable confusion={score.confusion} classNames={rules.classes} />
              </Disclosure>
            )}
            <PredictRowForm key={currentTable.value?.source} rules={rules} />
            <PredictFileForm key={currentTable.value} />
          </>
        )
      }
      explanation={EXPLANATION}
      getPinnedNotes={getPinnedNotes}
    >
      {!rules && <NetworkDraft />}
      {rules && (
        <>
          {" "}
          {score && <p class="score">{[...rules.details, score.sentence].join(" ")}</p>}
          <WarningList warnings={rules.notices} />
          <HideableControl name="shapes">
            {isLabeled.value && <ExplainControls rareClassIndex={rules.rare_class} />}
          </HideableControl>
          <div class="two-column">
            <div>
              <NetworkDraft />
              <RuleList report={rules} />
              <ModelComparison />
            </div>
            <div>
              <DecisionRegions rules={rules} />
              {validationCurve.length > 1 && (
                <div>
                  <Figure figure={{ kind: "growth" }} title="Accuracy against size">
                    <small>click a size to use it</small>
                  </Figure>
                  <p class="note">
                    Means over the folds of the cross-validation. The final network is refitted to all rows.
                  </p>
                </div>
              )}
            </div>
          </div>
        </>
      )}
    </Section>
  );
}
