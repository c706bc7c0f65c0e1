import type { JSX } from "preact";
import { Alert } from "../../components/Alert";
import { Button } from "../../components/Button";
import { Disclosure } from "../../components/Disclosure";
import { isStale, runPhases } from "../../state/scheduler";
import { errorMessages, report } from "../../state/signals";
import { Figure } from "../common/Figure";
import { PhaseProgress } from "../common/PhaseProgress";

/** A disclosure that runs the filter with a range of prototype counts and plots the results. */
export function PrototypeSweep(): JSX.Element {
  const hasSweep = Boolean(report.value?.sweep.length);
  return (
    <Disclosure title="What does the number of prototypes do?">
      <p>
        More prototypes make smaller, purer cells, so that the border between the classes follows finer detail. With too
        many, even a stray row gets a high weight.
      </p>
      {hasSweep && (
        <div class={isStale("sweep") ? "two-column stale" : "two-column"}>
          <Figure figure={{ kind: "sweep" }} title="Weights against prototypes">
            <small>click a count to use it</small>
          </Figure>
        </div>
      )}
      <PhaseProgress phase="sweep" label="Trying counts of prototypes" />
      {(!hasSweep || isStale("sweep")) && <Button onClick={() => runPhases("sweep")}>Try 2 to 500 prototypes</Button>}
      <Alert message={errorMessages.value.sweep} />
    </Disclosure>
  );
}
