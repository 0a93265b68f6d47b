import { viewElement } from "../kit/element";
import { Glass } from "../workbench/glass/view";

export default viewElement(Glass);
