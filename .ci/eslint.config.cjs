const fs = require("node:fs");
const path = require("node:path");
const js = require("@eslint/js");
const globals = require("globals");

// The report's scripts are concatenated into one, so they share their top-level names.
const assetDirectory = path.join(__dirname, "../include/satl/report/assets");
const declaration = /^(?:async )?(?:function|class|const|let) ([\w$]+)/gm;
const sharedNames = fs
  .readdirSync(assetDirectory)
  .filter((name) => name.endsWith(".js"))
  .flatMap((name) => [...fs.readFileSync(path.join(assetDirectory, name), "utf8").matchAll(declaration)])
  .map((match) => [match[1], "writable"]);

module.exports = [
  js.configs.recommended,
  {
    files: ["include/satl/report/assets/*.js"],
    languageOptions: {
      sourceType: "script",
      globals: { ...globals.browser, ...Object.fromEntries(sharedNames) },
    },
    rules: {
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-unused-vars": ["error", { vars: "local" }],
    },
  },
];
