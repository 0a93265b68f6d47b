import { viewElement } from "../kit/element";
import { Labs } from "../workbench/labs/view";

export default viewElement(Labs);
