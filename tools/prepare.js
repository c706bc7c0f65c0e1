// npm's `prepare` hook. Builds the site for `npm pack` and for an install from git. npm also runs the hook after
// `npm install` or `npm ci` in the project root, where the build is skipped.
import { resolve } from "node:path";
import { buildSite } from "./build-site.js";
import { PROJECT_ROOT } from "./process.js";

const npmCommand = process.env.npm_command ?? "";
const invocationDirectory = resolve(process.env.INIT_CWD ?? "");
const isLocalInstall = ["install", "ci"].includes(npmCommand) && invocationDirectory === resolve(PROJECT_ROOT);
if (!isLocalInstall) buildSite();
