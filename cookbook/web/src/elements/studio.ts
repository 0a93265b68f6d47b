import { labElement } from "../labs/kit/element";
import { Studio } from "../workbench/studio/view";

export default labElement(Studio);
