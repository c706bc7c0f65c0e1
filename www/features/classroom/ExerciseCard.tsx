import type { JSX } from "preact";
import { Popover } from "../../components/Popover";
import { TextField } from "../../components/TextField";
import { updateSettings } from "../../state/settings-actions";
import { currentTable, displaySettings, pendingLink } from "../../state/signals";
import { SharePanel } from "../share/SharePanel";

/** The title, note and questions of the link's author, with the student's name and answers. */
export function ExerciseCard(): JSX.Element | null {
  const { title, note, questions, student, answer } = displaySettings.value;
  if (!title && !note && !questions && !student && !answer) return null;
  const questionLines = questions?.split("\n").filter((line) => line.trim()) ?? (answer ? ["Answer"] : []);
  // A link holds one line for each question.
  const answerLines = answer?.split("\n") ?? [];
  const setAnswer = (index: number, text = ""): void => {
    const lines = questionLines.map((_, other) =>
      other === index ? text.replaceAll("\n", " ") : (answerLines[other] ?? ""),
    );
    updateSettings("page", { answer: lines.join("\n").trimEnd() || undefined });
  };
  const canAnswer = (questionLines.length > 0 || student) && currentTable.value && !pendingLink.value;
  return (
    <section class="card lesson exercise" aria-label="From the link's author">
      {title && <h2>{title}</h2>}
      {note && <p class="multiline">{note}</p>}
      {canAnswer && (
        <>
          {questionLines.map((question, index) => (
            <TextField
              key={index}
              label={`${index + 1}. ${question}`}
              isMultiline
              value={answerLines[index]}
              onChange={(text) => setAnswer(index, text)}
            />
          ))}
          <div class="controls">
            <TextField
              label="Your name"
              value={student}
              onChange={(name) => updateSettings("page", { student: name })}
            />
            <Popover label="Hand in" buttonVariant="primary">
              {() => <SharePanel isHandIn />}
            </Popover>
            <small>Your name and answers travel in the link: anyone who sees it can read them.</small>
          </div>
        </>
      )}
    </section>
  );
}
