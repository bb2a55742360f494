"""The dataset's version, the benchmark's presets, and the work that the data rests on."""

VERSION = "2.0.0"
PRESET_DEPTHS = (2, 3)
PRESET_SIZE = 300  # of each grammar at each depth

CITATION = """\
@article{haagen-etal-2022-dutch,
  title = {Noun Phrase and Verb Phrase Ellipsis in {D}utch: Identifying Subject-Verb Dependencies
    with {BERT}je},
  author = {Haagen, Tessel and Dona, Lo{\\"i}s and Bosscha, Sarah and Zamith, Beatriz and
    Koetschruyter, Richard and Wijnholds, Gijs},
  journal = {Computational Linguistics in the Netherlands Journal},
  volume = {12},
  pages = {49--63},
  year = {2022}
}"""

TREEBANK_CITATIONS = (
    """\
@incollection{van-noord-etal-2013-lassy,
  title = {Large Scale Syntactic Annotation of Written {D}utch: {L}assy},
  author = {van Noord, Gertjan and Bouma, Gosse and Van Eynde, Frank and de Kok, Dani{\\"e}l and
    van der Linde, Jelmer and Schuurman, Ineke and Tjong Kim Sang, Erik and Vandeghinste, Vincent},
  booktitle = {Essential Speech and Language Technology for Dutch},
  publisher = {Springer},
  pages = {147--164},
  year = {2013}
}""",
    """\
@inproceedings{bouma-van-noord-2017-ud,
  title = {Increasing Return on Annotation Investment: The Automatic Construction of a {U}niversal
    {D}ependency Treebank for {D}utch},
  author = {Bouma, Gosse and van Noord, Gertjan},
  booktitle = {Proceedings of the NoDaLiDa 2017 Workshop on Universal Dependencies},
  year = {2017},
  note = {UD Dutch LassySmall and Alpino, release 2.16}
}""",
)
