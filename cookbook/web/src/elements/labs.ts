import { labElement } from "../labs/kit/element";
import { Labs } from "../workbench/labs/view";

export default labElement(Labs);
