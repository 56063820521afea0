"""water.py STEPS: simulates a small box of water with OpenMM, on OpenCL."""

import sys

import openmm  # type: ignore[import-not-found]
from openmm import app, unit

field = app.ForceField("tip3p.xml")
box = app.Modeller(app.Topology(), [])
box.addSolvent(field, boxSize=openmm.Vec3(2, 2, 2) * unit.nanometer)
system = field.createSystem(
    box.topology, nonbondedMethod=app.PME, nonbondedCutoff=0.8, constraints=app.HBonds
)
platform = openmm.Platform.getPlatformByName("OpenCL")
choice = {"OpenCLPlatformIndex": "0", "DeviceIndex": "0"}
simulation = app.Simulation(box.topology, system, openmm.VerletIntegrator(0.001), platform, choice)
simulation.context.setPositions(box.positions)
simulation.step(int(sys.argv[1]))
print(simulation.context.getState(getEnergy=True).getPotentialEnergy())
