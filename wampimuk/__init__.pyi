from .agents.agent import Agent as Agent, AgentTraits as AgentTraits, View as View, Visit as Visit  # noqa: I001
from .agents.choosers.fixed import FixedMix as FixedMix
from .learners.accumulator import Accumulator as Accumulator
from .learners.cooccurrence import Cooccurrence as Cooccurrence
from .learners.crossmodal import Crossmodal as Crossmodal, Shuffled as Shuffled
from .learners.cues import is_heeded as is_heeded, pick as pick, weight as weight
from .learners.eliminative import Eliminative as Eliminative
from .learners.fast import Fast as Fast
from .learners.fazly import Fazly as Fazly
from .learners.integrated import Integrated as Integrated
from .learners.memory.associations import Associations as Associations, TableLearner as TableLearner
from .learners.memory.associations import empty_associations as empty_associations, find_link as find_link
from .learners.memory.associations import said_before as said_before, strengthen as strengthen
from .learners.propose_verify import ProposeVerify as ProposeVerify
from .learners.prototype import Prototype as Prototype
from .learners.pursuit import Pursuit as Pursuit
from .learners.referential import Referential as Referential
from .learners.uncertainty import Uncertainty as Uncertainty
from .agents.rl.adapter import to_sb3 as to_sb3
from .agents.rl.conversion import save_policy as save_policy
from .agents.rl.loading import load_policy as load_policy
from .analysis.result import Result as Result
from .analysis.results import Results as Results
from .base.errors import InputError as InputError
from .datasets.images import read_images as read_images
from .engine.asking.asker import Asker as Asker, Sight as Sight
from .learners.cloning import clone as clone
from .engine.observer import Glimpse as Glimpse, Observer as Observer
from .learners.strengths import Strengths as Strengths
from .learners.interface import CompiledLearner as CompiledLearner, Learner as Learner, LearnerTraits as LearnerTraits
from .learners.interface import Setting as Setting, Trial as Trial, Trials as Trials, believe as believe
from .base.sampling import below as below, stream as stream, uniform as uniform
from .theories.conditions import Conditions as Conditions
from .theories.distribution import LearningTime as LearningTime
from .theories.interface import Jumps as Jumps, Theory as Theory, TimeBounds as TimeBounds
from .engine.sources.source import Block as Block, Gold as Gold, Source as Source
from .worlds.loading import load_world as load_world
from .worlds.world import World as World
from .experiments.childhoods import childhood as childhood
from .experiments.conformance.checking import check_learner as check_learner
from .experiments.design import design as design
from .experiments.evaluation import evaluate as evaluate
from .experiments.fitting import fit as fit
from .experiments.plans import plan as plan
from .experiments.predictions import theory as theory
from .experiments.results.exporting import export as export
from .experiments.results.stored import load_results as load_results, report as report, save_results as save_results
from .experiments.simulate.simulation import simulate as simulate
from .experiments.sweep.grid import sweep as sweep
from .experiments.sweep.results import Sweep as Sweep
from .experiments.talk.lexicon import lexicon as lexicon
from .experiments.train.training import train as train
from .spaces.naming import Namer as Namer, fit_namer as fit_namer
from .spaces.projectors import Projector as Projector
from .spaces.text.space import TextSpace as TextSpace
from .spaces.text.space import build_text_space as build_text_space, import_text_space as import_text_space
from .spaces.visual.space import VisualSpace as VisualSpace

__version__: str
