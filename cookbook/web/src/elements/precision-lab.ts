import { viewElement } from "../kit/element";
import { PrecisionLab } from "../labs/precision/lab";

export default viewElement(PrecisionLab);
