"""BibTeX for the public tests."""

BLIMP = """\
@article{warstadt-etal-2020-blimp,
  title = {{BL}i{MP}: The Benchmark of Linguistic Minimal Pairs for {E}nglish},
  author = {Warstadt, Alex and Parrish, Alicia and Liu, Haokun and Mohananey, Anhad and Peng, Wei
    and Wang, Sheng-Fu and Bowman, Samuel R.},
  journal = {Transactions of the Association for Computational Linguistics},
  volume = {8},
  pages = {377--392},
  year = {2020},
  doi = {10.1162/tacl_a_00321}
}"""
TURBLIMP = r"""@misc{basar-etal-2025-turblimp,
  title = {{TurBLiMP}: A {T}urkish Benchmark of Linguistic Minimal Pairs},
  author = {Ba{\c{s}}ar, Ezgi and Padovani, Francesca and Jumelet, Jaap and Bisazza, Arianna},
  year = {2025},
  url = {https://github.com/ezgibasar/TurBLiMP}
}"""
ZHOBLIMP = """\
@misc{liu-etal-2024-zhoblimp,
  title = {{ZhoBLiMP}: a Systematic Assessment of Language Models with Linguistic Minimal Pairs
    in {C}hinese},
  author = {Liu, Yikang and Shen, Yeting and Zhu, Hongao and Xu, Lilong and Qian, Zhiheng
    and Song, Siyuan and Zhang, Kejia and Tang, Jialong and Zhang, Pei and Yang, Baosong
    and Wang, Rui and Hu, Hai},
  year = {2024},
  eprint = {2411.06096},
  archiveprefix = {arXiv}
}"""
POPPELS_KEHLER = """\
@article{poppels-kehler-2019-reconsidering,
  title = {Reconsidering asymmetries in voice-mismatched {VP}-ellipsis},
  author = {Poppels, Till and Kehler, Andrew},
  journal = {Glossa: a journal of general linguistics},
  year = {2019},
  url = {https://github.com/tpoppels/poppels-kehler-2019-glossa}
}"""
HARDT = """\
@inproceedings{hardt-2023-ellipsis,
  title = {Ellipsis-Dependent Reasoning: a New Challenge for Large Language Models},
  author = {Hardt, Daniel},
  booktitle = {Proceedings of the 61st Annual Meeting of the Association for Computational
    Linguistics (Volume 2: Short Papers)},
  year = {2023},
  url = {https://aclanthology.org/2023.acl-short.4}
}"""
HOOSIER = """\
@inproceedings{cavar-etal-2024-typology,
  title = {The Typology of Ellipsis: A Corpus for Linguistic Analysis and Machine Learning
    Applications},
  author = {Cavar, Damir and Mompelat, Ludovic and Abdo, Muhammad},
  booktitle = {Proceedings of the 6th Workshop on Research in Computational Linguistic Typology
    and Multilingual NLP},
  pages = {46--54},
  year = {2024}
}"""
