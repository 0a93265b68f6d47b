/** For the head of a page that runs Python: starts the worker before the rest has loaded. */
import { runtime } from "./client";

runtime.warm();

export { runtime };
