import { labElement } from "../labs/kit/element";
import { Builder } from "../workbench/builder/view";

export default labElement(Builder);
