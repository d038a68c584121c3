from .agents.agent import Agent as Agent, AgentTraits as AgentTraits, View as View, Visit as Visit  # noqa: I001
from .agents.choosers.fixed import FixedMix as FixedMix
from .agents.learners.crossmodal import Crossmodal as Crossmodal
from .agents.rl.adapter import to_sb3 as to_sb3
from .agents.rl.conversion import save_policy as save_policy
from .agents.rl.loading import load_policy as load_policy
from .analysis.result import Result as Result
from .analysis.results import Results as Results
from .analysis.theory.distribution import LearningTime as LearningTime
from .base.errors import InputError as InputError
from .datasets.images import read_images as read_images
from .envs.asking.asker import Asker as Asker, Sight as Sight
from .envs.core.observer import Glimpse as Glimpse, Observer as Observer
from .envs.learner import CompiledLearner as CompiledLearner, Learner as Learner, LearnerTraits as LearnerTraits
from .envs.learner import Setting as Setting, Trial as Trial, Trials as Trials, believe as believe
from .envs.trials.source import Block as Block, Gold as Gold, Source as Source
from .envs.worlds.loading import load_world as load_world
from .envs.worlds.world import World as World
from .experiments.childhoods import childhood as childhood
from .experiments.design import design as design
from .experiments.evaluation import evaluate as evaluate
from .experiments.fitting import fit as fit
from .experiments.predictions import plan as plan, theory as theory
from .experiments.results.exporting import export as export
from .experiments.results.stored import load_results as load_results, report as report, save_results as save_results
from .experiments.simulate.running import simulate as simulate
from .experiments.sweep.grid import sweep as sweep
from .experiments.sweep.results import Sweep as Sweep
from .experiments.talk.running import lexicon as lexicon
from .experiments.train.running import train as train
from .spaces.naming import Namer as Namer, fit_namer as fit_namer
from .spaces.projectors import Projector as Projector
from .spaces.text.space import TextSpace as TextSpace
from .spaces.text.space import build_text_space as build_text_space, import_text_space as import_text_space
from .spaces.visual.space import VisualSpace as VisualSpace

__version__: str
