"""Runs an exported unit with FMPy, and prints what it found. Usage: run_unit.py FMU FOLDER"""

import contextlib
import json
import os
import sys
from xml.etree import ElementTree

import fmpy
import fmpy.fmi2
import fmpy.validation

archive, folder = sys.argv[1], os.path.abspath(sys.argv[2])
held = {"driven_by_voltage": True, "expected_current_A": 0, "voltage_input_V": 10}
last = fmpy.simulate_fmu(archive, stop_time=1e-3, output_interval=1e-5, start_values=held)[-1]
found = {"problems": fmpy.validation.validate_fmu(archive)}
found.update(current=last["current_A"], flux=last["a <b> & c.Bz_T"])

description = fmpy.read_model_description(archive)
references = {variable.name: variable.valueReference for variable in description.modelVariables}
unit = fmpy.instantiate_fmu(folder, description)
unit.setupExperiment()
unit.enterInitializationMode()
unit.exitInitializationMode()


def step(name, value):
    unit.setReal([references[name]], [value])
    unit.doStep(0, 3e-4)
    return unit.getReal([references["voltage_V"], references["rail.joule_power_W"]])


step("current_input_A", 1e5)
state = unit.serializeFMUstate(unit.getFMUstate())
found["first"] = step("rail.conductivity_S_per_m", 4e7)
unit.setFMUstate(unit.deSerializeFMUstate(state))
found["repeated"] = step("rail.conductivity_S_per_m", 4e7)
try:
    step("rail.conductivity_S_per_m", 1e3)
    found["refused"] = False
except fmpy.fmi1.FMICallException:
    found["refused"] = True


def logged(debugging, *switch):
    """The status and the category of each message, in a good step and then a bad one."""
    messages = []
    callbacks = fmpy.fmi2.fmi2CallbackFunctions()
    callbacks.logger = fmpy.fmi2.fmi2CallbackLoggerTYPE(
        lambda _, name, status, category, text: messages.append([status, category.decode()])
    )
    own = fmpy.fmi2.FMU2Slave(
        guid=description.guid, unzipDirectory=folder, modelIdentifier="fluxloop"
    )
    own.instantiate(callbacks=callbacks, loggingOn=debugging)
    with contextlib.suppress(fmpy.fmi1.FMICallException):
        if switch:
            own.setDebugLogging(*switch)
        own.setupExperiment()
        own.enterInitializationMode()
        own.exitInitializationMode()
        own.doStep(0, 1e-4)
        own.doStep(1e-4, -1)
    return messages


tree = ElementTree.parse(f"{folder}/modelDescription.xml")
found["categories"] = [entry.get("name") for entry in tree.iterfind("LogCategories/Category")]
found["logged"] = {
    "off": logged(False),
    "on": logged(True),
    "switched off": logged(True, False, []),
    "switched on": logged(False, True, []),
    "steps": logged(False, True, ["logSteps"]),
    "errors": logged(True, True, ["logStatusError"]),
    "unknown": logged(True, True, ["logNothing"]),
}
print(json.dumps(found))
