import { labElement } from "../labs/kit/element";
import { Glass } from "../workbench/glass/view";

export default labElement(Glass);
