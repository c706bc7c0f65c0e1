import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { Alert } from "../../components/Alert";
import { Disclosure } from "../../components/Disclosure";
import { ResultTableView } from "../../components/ResultTableView";
import { Select, toOptions } from "../../components/Select";
import { engine } from "../../state/engine-client";
import { fingerprint, report } from "../../state/signals";
import { moveToFront } from "../../utils/array";
import { getErrorMessage } from "../../utils/errors";
import type { RulesReport, SinglePrediction } from "../../wasm/ui";

/** Maximum number of inputs in the form. Those that the network uses come first. */
const MAX_FIELD_COUNT = 100;

type FormField = RulesReport["fields"][number] & { imputedValue: string };

/** Describes `errorRatio`: the network's imputation error divided by that of mean or mode imputation. */
function describeImputationError(errorRatio: number): string {
  const percentDifference = Math.abs(100 - 100 * errorRatio).toFixed(0);
  const direction = errorRatio < 1 ? "lower" : "higher";
  return ` On held-out rows, its error in imputing a hidden value is ${percentDifference}% ${direction} than that of the column's mean or commonest value.`;
}

/** A disclosure that predicts the class, and imputes the missing values, of a row that the user enters. */
export function PredictRowForm({ rules }: { rules: RulesReport }): JSX.Element {
  const valuesByName = useSignal<Record<string, string>>({});
  const knownClassIndex = useSignal<number | undefined>(undefined);
  const result = useSignal<{ prediction?: SinglePrediction; error?: string }>({});
  useEffect(() => {
    const predictRow = async (): Promise<void> => {
      const inputValues = rules.fields.map(({ name }) => valuesByName.value[name] ?? "");
      try {
        result.value = { prediction: await engine.predictRow(inputValues, knownClassIndex.value) };
      } catch (error) {
        result.value = { error: getErrorMessage(error) };
      }
    };
    void predictRow();
  }, [valuesByName.value, knownClassIndex.value, fingerprint.value]);
  const setFieldValue = (name: string, value = ""): void => {
    valuesByName.value = { ...valuesByName.value, [name]: value };
  };
  const { prediction, error } = result.value;
  const imputationErrorRatio = report.value?.score?.recall_error;
  const fields: FormField[] = rules.fields.map((field, index) => ({
    ...field,
    imputedValue: prediction?.imputed_values[index] ?? "",
  }));
  const visibleFields = moveToFront(fields, (field) => field.is_read).slice(0, MAX_FIELD_COUNT);
  return (
    <Disclosure title="Try a case">
      <p>
        Fill in what you know. The network imputes the rest, shown in grey.
        {imputationErrorRatio !== undefined && describeImputationError(imputationErrorRatio)}
      </p>
      <div class="controls predict-form">
        {visibleFields.map(({ name, values: categories, imputedValue }) =>
          categories.length > 0 ? (
            <div key={name} class={valuesByName.value[name] ? "" : "imputed"}>
              <Select
                label={name}
                value={valuesByName.value[name] ?? ""}
                options={[["", `(${imputedValue})`], ...toOptions(categories)]}
                onChange={(category) => setFieldValue(name, category)}
              />
            </div>
          ) : (
            <label key={name} class="field">
              <span title={name}>{name}</span>
              <input
                inputMode="decimal"
                placeholder={imputedValue}
                value={valuesByName.value[name] ?? ""}
                onInput={(event) => setFieldValue(name, event.currentTarget.value)}
              />
            </label>
          ),
        )}
        <Select
          label="Class, if known"
          value={knownClassIndex.value}
          options={[[undefined, "(unknown)"], ...rules.classes.map((name, index): [number, string] => [index, name])]}
          onChange={(index) => {
            knownClassIndex.value = index;
          }}
        />
      </div>
      <Alert message={error} />
      <p class="summary prediction" aria-live="polite">
        {prediction?.summary}{" "}
      </p>
      <ResultTableView table={prediction?.votes} />
      {prediction && (
        <p class="note">
          {rules.is_crisp
            ? "An activation is the product of a rule's degrees, and the first rule with 1 decides."
            : "A vote is the node's activation times its weight. The votes of each class are added, and the largest sum wins."}
        </p>
      )}
    </Disclosure>
  );
}
