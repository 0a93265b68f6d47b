import { FreeEnergyLab } from "../labs/free-energy/lab";
import { labElement } from "../labs/kit/element";

export default labElement(FreeEnergyLab);
