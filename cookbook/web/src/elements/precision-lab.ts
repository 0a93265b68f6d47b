import { labElement } from "../labs/kit/element";
import { PrecisionLab } from "../labs/precision/lab";

export default labElement(PrecisionLab);
