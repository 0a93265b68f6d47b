import { viewElement } from "../kit/element";
import { FreeEnergyLab } from "../labs/free-energy/lab";

export default viewElement(FreeEnergyLab);
