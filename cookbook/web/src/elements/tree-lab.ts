import { viewElement } from "../kit/element";
import { TreeLab } from "../labs/tree/lab";

export default viewElement(TreeLab);
