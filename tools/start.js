// `npm start`: builds the site and serves it.
import { buildSite } from "./build-site.js";

buildSite();
await import("./serve.js");
