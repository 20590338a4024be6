// Compiles a pipeline's file and its imports into one ES module, whatever project is or is not around it.
import { readFile } from "node:fs/promises";
import { delimiter, dirname, extname, resolve } from "node:path";
import { pathToFileURL } from "node:url";

import * as esbuild from "esbuild";

import { PipelineError } from "./errors";
import { withHint } from "./hints";
import * as sdk from "./index";
import * as jsxRuntime from "./jsx-runtime";
import { formatLocation } from "./location";

export interface Bundle {
  code: string;
  /** A source map, as JSON text. Its paths are relative to the current folder. */
  map: string;
}

const PACKAGE = "@isotope/dsl";

const LANGUAGE = {
  target: `node${process.versions.node}`,
  jsx: "automatic",
  jsxImportSource: PACKAGE,
  // Development mode passes each tag's file, line and column.
  jsxDev: true,
  // A tsconfig.json nearby is likely to be for something else.
  tsconfigRaw: {},
  logLevel: "silent",
} as const;

/**
 * Resolves the package to this very copy, so that the pipeline and the compiler share one set of
 * parameters. Listing the exports lets esbuild point at a mistyped import.
 */
const thisSdk: esbuild.Plugin = {
  name: "this-sdk",
  setup(build) {
    build.onResolve({ filter: /^@isotope\/dsl(\/jsx(-dev)?-runtime)?$/ }, ({ path }) => ({
      path,
      namespace: "sdk",
    }));
    build.onResolve({ filter: /./, namespace: "sdk" }, ({ path }) => ({ path, external: true }));
    build.onLoad({ filter: /./, namespace: "sdk" }, ({ path }) => {
      const [exported, file] = path === PACKAGE ? [sdk, "./index"] : [jsxRuntime, "./jsx-runtime"];
      const names = Object.keys(exported).filter((name) => name !== "default");
      return {
        contents: `export const { ${names.join(", ")} } = require(${JSON.stringify(require.resolve(file))});`,
      };
    });
  },
};

/** Lets each of the user's files still ask where it is once it has been bundled. */
const ownPaths: esbuild.Plugin = {
  name: "own-paths",
  setup(build) {
    build.onLoad({ filter: /\.[jt]sx?$/, namespace: "file" }, async ({ path }) => {
      const source = await readFile(path, "utf8");
      if (!/import\.meta|__dirname|__filename/.test(source)) return undefined;
      const [file, folder] = [JSON.stringify(path), JSON.stringify(dirname(path))];
      const { code } = await esbuild.transform(source, {
        ...LANGUAGE,
        loader: extname(path).slice(1) as esbuild.Loader,
        sourcefile: path,
        sourcemap: "inline",
        define: {
          "import.meta.url": JSON.stringify(pathToFileURL(path)),
          "import.meta.filename": file,
          "import.meta.dirname": folder,
          __filename: file,
          __dirname: folder,
        },
      });
      return { contents: code, loader: "js" };
    });
  },
};

function explain({ text, location, notes }: esbuild.Message, file: string): PipelineError {
  const hint = notes.find((note) => note.text.startsWith("Did you mean"))?.text.replace(/^D/, "; d") ?? "";
  const place = location ? formatLocation(location.file, location.line, location.column + 1) : file;
  return new PipelineError(withHint(text.replace(`"sdk:${PACKAGE}"`, `"${PACKAGE}"`) + hint), place);
}

export async function bundle(file: string): Promise<Bundle> {
  const entry = resolve(file);
  try {
    const { outputFiles } = await esbuild.build({
      ...LANGUAGE,
      entryPoints: [entry],
      absWorkingDir: process.cwd(),
      bundle: true,
      nodePaths: process.env.NODE_PATH?.split(delimiter) ?? [],
      platform: "node",
      format: "esm",
      // CommonJS code in an ES module needs a `require`.
      banner: {
        js: `import { createRequire as __isotopeRequire } from "node:module"; const require = __isotopeRequire(${JSON.stringify(entry)});`,
      },
      plugins: [thisSdk, ownPaths],
      sourcemap: "external",
      sourcesContent: false,
      outfile: "pipeline.bundle.mjs",
      write: false,
    });
    const output = (extension: string) =>
      outputFiles.find(({ path }) => path.endsWith(extension))?.text ?? "";
    return { code: output(".mjs"), map: output(".map") };
  } catch (error) {
    const first = (error as Partial<esbuild.BuildFailure>).errors?.[0];
    throw first ? explain(first, file) : error;
  }
}
