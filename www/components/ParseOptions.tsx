import type { JSX } from "preact";
import type { DataSettings, Separator } from "../wasm/ui";
import { Select } from "./Select";

const SEPARATOR_OPTIONS: [Separator | undefined, string][] = [
  [undefined, "Guess"],
  ["comma", "Comma"],
  ["semicolon", "Semicolon"],
  ["tab", "Tab"],
  ["bar", "Bar"],
  ["space", "Spaces"],
];

const ENCODING_OPTIONS: [string | undefined, string][] = [
  [undefined, "Guess"],
  ["utf-8", "UTF-8"],
  ["utf-16le", "UTF-16"],
  ["windows-1252", "Western (1252)"],
  ["windows-1250", "Central European (1250)"],
  ["windows-1251", "Cyrillic (1251)"],
  ["windows-1253", "Greek (1253)"],
  ["windows-1254", "Turkish (1254)"],
  ["macintosh", "Mac Roman"],
  ["shift_jis", "Japanese (Shift JIS)"],
  ["gbk", "Chinese (GBK)"],
  ["big5", "Chinese (Big5)"],
  ["euc-kr", "Korean (EUC-KR)"],
];

interface ParseOptionsProps {
  dataSettings: DataSettings;
  onChange(changes: DataSettings): void;
}

/** Inputs for the encoding, field separator, decimal separator and header row of a delimited file. */
export function ParseOptions({ dataSettings, onChange }: ParseOptionsProps): JSX.Element {
  return (
    <>
      <Select
        label="Encoding"
        value={dataSettings.encoding}
        options={ENCODING_OPTIONS}
        onChange={(encoding) => onChange({ encoding })}
      />
      <Select
        label="Separator"
        value={dataSettings.separator}
        options={SEPARATOR_OPTIONS}
        onChange={(separator) => onChange({ separator })}
      />
      <Select
        label="Decimal mark"
        value={dataSettings.decimal}
        options={[
          [undefined, "Guess"],
          ["point", "Point: 1.5"],
          ["comma", "Comma: 1,5"],
        ]}
        onChange={(decimal) => onChange({ decimal })}
      />
      <Select
        label="First line"
        value={dataSettings.header}
        options={[
          [undefined, "Guess"],
          [true, "Column names"],
          [false, "A row"],
        ]}
        onChange={(header) => onChange({ header })}
      />
    </>
  );
}
