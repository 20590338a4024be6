// ESLint's rules for the whole repository. scripts/lint runs it from the root, so paths start there.
import { fileURLToPath, URL } from "node:url";

import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

export default defineConfig(js.configs.recommended, ts.configs.strict, {
  files: ["isotope/sdk/ts/src/**/*.ts"],
  extends: [ts.configs.recommendedTypeChecked],
  languageOptions: {
    parserOptions: { project: fileURLToPath(new URL("tsconfig.build.json", import.meta.url)) },
  },
  // Elements name themselves in messages.
  rules: {
    "@typescript-eslint/restrict-template-expressions": [
      "error",
      { allow: [{ from: "file", name: "Element" }] },
    ],
  },
});
