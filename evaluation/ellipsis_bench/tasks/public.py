"""The field's public ellipsis tests. Each is downloaded from its authors."""

from ellie_dataset.upstream import blimp, citations
from ellie_dataset.upstream.hardt import hardt
from ellipsis_bench.tasks.choices.yes_no import YesNo
from ellipsis_bench.tasks.experiments import voice
from ellipsis_bench.tasks.pairs.family import Pairs
from ellipsis_bench.tasks.pairs.uneven import UnevenPairs
from ellipsis_bench.tasks.reconstruction import items as hoosier
from ellipsis_bench.tasks.reconstruction.family import Reconstruction
from ellipsis_bench.tasks.task import Task

PUBLIC_TESTS = (
    Task(
        name="voice-mismatch",
        version=1,
        language="en",
        data_hash="8ea501bbb0ed",
        private=True,
        description="Poppels and Kehler's (2019) four experiments, with their ratings, downloaded",
        shows=(
            "People mind a change from passive to active voice only if the second verb is elided. "
            "Does a model?"
        ),
        example=(
            "“The cat was fed by Ann, and Bo did too” should lose more against its match than “… "
            "and Bo fed it too” does."
        ),
        headline=("interaction", "items_with_interaction", "rating_correlation"),
        citations=(citations.POPPELS_KEHLER,),
        withheld=("sentence",),
        load=voice.load,
        family=voice.VoiceMismatch(),
    ),
    Task(
        name="hardt",
        version=1,
        language="en",
        data_hash="b0ec85143419",
        private=True,
        description="2,004 of Hardt's (2023) yes-or-no questions, with overt twins, downloaded",
        shows=(
            "Can a model answer a yes-or-no question about an elided verb phrase? Looking for "
            "“n't” answers five of the six structures."
        ),
        example="Ann went fishing, but Bo didn't. Did Bo go fishing? (No)",
        headline=("accuracy", "accuracy_overt"),
        citations=(citations.HARDT,),
        withheld=("text",),
        load=lambda sources: hardt(sources.data_dir, sources.seed),
        family=YesNo(),
    ),
    Task(
        name="blimp-ellipsis",
        version=2,
        language="en",
        data_hash="67a67a625b95",
        description="BLiMP's two ellipsis sets (Warstadt et al. 2020): 2,000 pairs, downloaded",
        shows=(
            "Does a model prefer the grammatical one of two English sentences with an elided noun?"
        ),
        example=(
            "“Ann has one red hat and Bo has two” should beat “Ann has one hat and Bo has two red”."
        ),
        headline=("accuracy", "accuracy_n_bar_1", "accuracy_n_bar_2"),
        citations=(citations.BLIMP,),
        withheld=("good", "bad"),
        load=lambda sources: blimp.blimp_ellipsis(sources.data_dir),
        family=Pairs(),
    ),
    Task(
        name="turblimp-ellipsis",
        version=1,
        language="tr",
        data_hash="f6ee2fc2f65d",
        default=True,
        description="TurBLiMP's backward gapping (Başar et al. 2025): 1,000 pairs, downloaded",
        shows=(
            "Does a model prefer parallel word order in Turkish sentences whose first verb is "
            "elided?"
        ),
        headline=("accuracy",),
        citations=(citations.TURBLIMP,),
        withheld=("good", "bad"),
        load=lambda sources: blimp.turblimp_ellipsis(sources.data_dir),
        family=Pairs(),
    ),
    Task(
        name="zhoblimp-ellipsis",
        version=1,
        language="zh",
        data_hash="76876fd80efb",
        default=True,
        private=True,
        description="ZhoBLiMP's three ellipsis sets (Liu et al. 2024): 900 pairs, downloaded",
        shows=(
            "Does a model prefer the grammatical one of two Chinese sentences with an ellipsis?"
        ),
        headline=("accuracy", "per_token_accuracy"),
        citations=(citations.ZHOBLIMP,),
        withheld=("good", "bad"),
        load=lambda sources: blimp.zhoblimp_ellipsis(sources.data_dir),
        family=UnevenPairs(),
    ),
    Task(
        name="hoosier",
        version=1,
        language="mul",
        data_hash="9d31bd1dc802",
        default=True,
        description="The Hoosier corpus (Cavar et al. 2024), in nine languages, downloaded",
        shows="Can a model write an elliptical sentence out in full?",
        example="Ann fed the cat, and Bo ___ the dog. (Ann fed the cat, and Bo fed the dog.)",
        headline=("f1", "exact_match"),
        citations=(citations.HOOSIER,),
        load=hoosier.load,
        family=Reconstruction(),
    ),
)
