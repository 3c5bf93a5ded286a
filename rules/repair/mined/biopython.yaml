# Written by scripts/mine-catalogue.js.
entries:
  - in: biopython 1.58
    why: Bio.SeqUtils.GC_Frame became Bio.SeqUtils.six_frame_translations
    move:
      Bio.SeqUtils.GC_Frame: Bio.SeqUtils.six_frame_translations
    before: from Bio.SeqUtils import GC_Frame
    after: from Bio.SeqUtils import six_frame_translations
  - in: biopython 1.79
    why: BioSeqDatabase.get_all_primary_ids became keys
    when: is_a($x, 'BioSeqDatabase')
    rewrite:
      $x.get_all_primary_ids: $x.keys
    before: from BioSQL.BioSeqDatabase import BioSeqDatabase; BioSeqDatabase.get_all_primary_ids
    after: from BioSQL.BioSeqDatabase import BioSeqDatabase; BioSeqDatabase.keys
