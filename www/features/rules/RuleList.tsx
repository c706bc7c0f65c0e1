import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { Button } from "../../components/Button";
import { ClassLabel } from "../../components/ClassLabel";
import { selectedRuleIndex, toggleSelection } from "../../state/selection";
import { formatInteger, formatPercent } from "../../utils/format";
import type { RuleDescription, RulesReport } from "../../wasm/ui";
import { Figure } from "../common/Figure";

/** Maximum number of membership plots of the selected rule. */
const MAX_PLOT_COUNT = 60;
/** An unselected rule shows its membership plots only if it has at most this many terms. */
const MAX_PREVIEW_TERM_COUNT = 4;
/** Unselected rules show membership plots only in a list of at most this many rules. */
const MAX_PREVIEW_RULE_COUNT = 5;
/** A list with more rules than this is initially truncated to `TRUNCATED_RULE_COUNT`. */
const MAX_UNTRUNCATED_RULE_COUNT = 10;
const TRUNCATED_RULE_COUNT = 8;

interface RuleItemProps {
  rule: RuleDescription;
  ruleIndex: number;
  classNames: string[];
  /** Whether the rule may show membership plots while it is not selected. */
  allowPreview: boolean;
}

function getPlotCount(termCount: number, isSelected: boolean, allowPreview: boolean): number {
  if (isSelected) return Math.min(termCount, MAX_PLOT_COUNT);
  return allowPreview && termCount <= MAX_PREVIEW_TERM_COUNT ? termCount : 0;
}

function RuleItem({ rule, ruleIndex, classNames, allowPreview }: RuleItemProps): JSX.Element {
  const isSelected = selectedRuleIndex.value === ruleIndex;
  const plotCount = getPlotCount(rule.terms, isSelected, allowPreview);
  const keyword = rule.shape === "rectangular" ? "if" : "mostly if";
  return (
    <li class={isSelected ? "rule selected" : "rule"}>
      <Button pressed={isSelected} onClick={() => toggleSelection({ rule: ruleIndex })}>
        <span class="rule-number">{rule.shape ? ruleIndex + 1 : ""}</span>
        <span class="rule-text">
          <span class="conditions">
            {rule.conditions.map((condition, conditionIndex) => (
              <span key={condition}>
                <b>{conditionIndex === 0 ? keyword : "and"}</b> {condition}{" "}
              </span>
            ))}
          </span>
          <span class="consequent">
            <b>{rule.shape ? "then" : "else"}</b> <ClassLabel classIndex={rule.class} classNames={classNames} />
            <small title={`Covers ${formatPercent(rule.coverage)} of the labelled rows`}>
              {rule.record}
              {rule.shape && rule.shape !== "rectangular" && ` · ${rule.shape.replace("-", " ")}`}
            </small>
          </span>
        </span>
      </Button>
      {plotCount > 0 && (
        <div class="membership-plots">
          {Array.from({ length: plotCount }, (_, termIndex) => (
            <Figure key={termIndex} figure={{ kind: "membership", rule: ruleIndex, term: termIndex }} />
          ))}
        </div>
      )}
    </li>
  );
}

/** The rules as text. Clicking a rule selects its rows and shows its membership functions. */
export function RuleList({ report }: { report: RulesReport }): JSX.Element {
  const { rules, classes: classNames, footnotes } = report;
  const isExpanded = useSignal(false);
  const isTruncated = !isExpanded.value && rules.length > MAX_UNTRUNCATED_RULE_COUNT;
  const visibleRules = isTruncated ? rules.slice(0, TRUNCATED_RULE_COUNT) : rules;
  const hiddenRuleCount = rules.length - visibleRules.length;
  return (
    <div class="rule-list">
      <ol>
        {visibleRules.map((rule, index) => (
          <RuleItem
            key={index}
            rule={rule}
            ruleIndex={index}
            classNames={classNames}
            allowPreview={rules.length <= MAX_PREVIEW_RULE_COUNT}
          />
        ))}
      </ol>
      {isTruncated && (
        <Button
          onClick={() => {
            isExpanded.value = true;
          }}
        >
          Show the other {formatInteger(hiddenRuleCount - 1)} and ELSE
        </Button>
      )}
      {footnotes.map((note) => (
        <p key={note} class="note line-clamp" title={note}>
          {note}
        </p>
      ))}
    </div>
  );
}
