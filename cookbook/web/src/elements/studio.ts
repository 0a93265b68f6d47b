import { viewElement } from "../kit/element";
import { Studio } from "../workbench/studio/view";

export default viewElement(Studio);
