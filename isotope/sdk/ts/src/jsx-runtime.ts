// What compilers import when `jsxImportSource` is "@isotope/dsl".
export { Fragment, type JSX, jsx, jsx as jsxs, jsx as jsxDEV } from "./jsx";
