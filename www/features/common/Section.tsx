import type { ComponentChildren, JSX } from "preact";
import { Alert } from "../../components/Alert";
import { Button } from "../../components/Button";
import { Disclosure } from "../../components/Disclosure";
import { isStale, isUpToDate, runPhases } from "../../state/scheduler";
import { openLab } from "../../state/settings-actions";
import { displaySettings, errorMessages, isControlVisible, runningPhase } from "../../state/signals";
import type { Lab, Phase } from "../../wasm/ui";
import { PhaseProgress } from "./PhaseProgress";
import { PinButton, PinnedResult } from "./PinnedResult";

interface SectionProps {
  stepNumber: number;
  title: string;
  subtitle: string;
  phase: Phase;
  /** The lab of this section's learner. */
  lab?: Lab;
  /** The result in one sentence; undefined if there is no result. */
  summary: string | undefined;
  /** Rendered below `summary` if `phase` is "open". Other phases show their entry of `errorMessages`. */
  alert?: ComponentChildren;
  /** The results. */
  children?: ComponentChildren;
  controls?: ComponentChildren;
  /** The contents of the "More settings" disclosure. */
  advancedControls?: ComponentChildren;
  /** Additional disclosures, rendered between `advancedControls` and `explanation`. */
  disclosures?: ComponentChildren;
  /** The contents of the "How it works" disclosure. */
  explanation?: ComponentChildren;
  /** Returns the lines that a pinned result shows below `summary`. */
  getPinnedNotes?(): string[];
}

/** The layout that the Data, Filter, Map and Rules sections share. */
export function Section({
  stepNumber,
  title,
  subtitle,
  phase,
  lab,
  summary,
  alert,
  children,
  controls,
  advancedControls,
  disclosures,
  explanation,
  getPinnedNotes,
}: SectionProps): JSX.Element {
  const isTrainingPhase = phase !== "open";
  const isRunning = runningPhase.value === phase;
  const isResultStale = isTrainingPhase && isStale(phase);
  const needsRerun = isResultStale && !runningPhase.value;
  // The map and the rules wait for the filter, whose section a link can leave out.
  const hiddenFilterError = displaySettings.value.section ? errorMessages.value.filter : undefined;
  const summaryText = summary ?? getSummaryPlaceholder(phase, isRunning);
  return (
    <section class="card" aria-labelledby={`${phase}-title`} data-phase={phase} tabIndex={-1}>
      <PhaseProgress phase={phase} label={`${title} in progress`} />
      <header>
        <h2 id={`${phase}-title`}>
          <span class="step-number">{stepNumber}</span> {title}
        </h2>
        <span class="subtitle">{subtitle}</span>
        {needsRerun && <span class="badge">Out of date</span>}
        {lab && (
          <Button variant="link" onClick={() => openLab(lab)}>
            Watch it learn
          </Button>
        )}
        {isTrainingPhase && isUpToDate(phase) && controls && (
          <PinButton phase={phase} summary={summaryText} getNotes={getPinnedNotes} />
        )}
      </header>
      <p class={summary ? "summary" : "summary placeholder"} aria-live="polite">
        {summaryText}
      </p>
      {!isTrainingPhase && alert}
      <div class={isResultStale ? "results stale" : "results"}>{children}</div>
      {controls && (
        <div class="controls">
          {controls}
          {isTrainingPhase && (
            <Button
              variant={needsRerun ? "run-button primary" : "run-button"}
              disabled={isRunning}
              onClick={() => runPhases(phase)}
            >
              Run {title.toLowerCase()}
            </Button>
          )}
        </div>
      )}
      {isTrainingPhase && <Alert message={errorMessages.value[phase] ?? hiddenFilterError} />}
      <PinnedResult phase={phase} />
      <div class="disclosures">
        {advancedControls && isControlVisible("settings") && (
          <Disclosure title="More settings">
            <div class="controls">{advancedControls}</div>
          </Disclosure>
        )}
        {disclosures}
        {explanation && <Disclosure title="How it works">{explanation}</Disclosure>}
      </div>
    </section>
  );
}

function getSummaryPlaceholder(phase: Phase, isRunning: boolean): string {
  if (isRunning) return "Working…";
  return phase === "open" ? "No table is open." : "Not run yet.";
}
