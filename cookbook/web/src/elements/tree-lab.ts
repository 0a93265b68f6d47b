import { labElement } from "../labs/kit/element";
import { TreeLab } from "../labs/tree/lab";

export default labElement(TreeLab);
