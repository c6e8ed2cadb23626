import js from "@eslint/js";
import globals from "globals";

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML", "srcdoc"];

export default [
  { ignores: ["target/", ".tools/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": ["error", { destructuring: "all" }] } },
  {
    files: ["crates/frontends/web/page/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": [
        "error",
        ...MARKUP.map((property) => ({ property, message: "A program's text must never become markup." })),
      ],
    },
  },
  { files: ["editors/**/*.js"], languageOptions: { globals: globals.node } },
  { files: ["editors/vscode/**/*.js"], languageOptions: { sourceType: "commonjs" } },
  { files: ["crates/frontends/web/browser/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
