import { viewElement } from "../kit/element";
import { Builder } from "../workbench/builder/view";

export default viewElement(Builder);
