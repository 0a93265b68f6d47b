/** The bundler copies such a file beside the worker, and the import gives its name. */
declare module "*.wasm" {
  const name: string;
  export default name;
}
