# Written by scripts/mine-catalogue.js.
entries:
  - in: biopython 1.89
    why: Bio.SeqIO.FastaIO.as_fasta became Bio.SeqIO.FastaIO.FastaWriter.to_string
    move:
      Bio.SeqIO.FastaIO.as_fasta: Bio.SeqIO.FastaIO.FastaWriter.to_string
    before: from Bio.SeqIO.FastaIO import as_fasta
    after: from Bio.SeqIO.FastaIO.FastaWriter import to_string
  - in: biopython 1.89
    why: Bio.SeqIO.FastaIO.as_fasta_2line became Bio.SeqIO.FastaIO.FastaTwoLineWriter.to_string
    move:
      Bio.SeqIO.FastaIO.as_fasta_2line: Bio.SeqIO.FastaIO.FastaTwoLineWriter.to_string
    before: from Bio.SeqIO.FastaIO import as_fasta_2line
    after: from Bio.SeqIO.FastaIO.FastaTwoLineWriter import to_string
  - in: biopython 1.89
    why: Bio.SeqIO.QualityIO.as_fastq became Bio.SeqIO.QualityIO.FastqPhredWriter.to_string
    move:
      Bio.SeqIO.QualityIO.as_fastq: Bio.SeqIO.QualityIO.FastqPhredWriter.to_string
    before: from Bio.SeqIO.QualityIO import as_fastq
    after: from Bio.SeqIO.QualityIO.FastqPhredWriter import to_string
  - in: biopython 1.89
    why: Bio.SeqIO.QualityIO.as_fastq_illumina became Bio.SeqIO.QualityIO.FastqIlluminaWriter.to_string
    move:
      Bio.SeqIO.QualityIO.as_fastq_illumina: Bio.SeqIO.QualityIO.FastqIlluminaWriter.to_string
    before: from Bio.SeqIO.QualityIO import as_fastq_illumina
    after: from Bio.SeqIO.QualityIO.FastqIlluminaWriter import to_string
  - in: biopython 1.89
    why: Bio.SeqIO.QualityIO.as_fastq_solexa became Bio.SeqIO.QualityIO.FastqSolexaWriter.to_string
    move:
      Bio.SeqIO.QualityIO.as_fastq_solexa: Bio.SeqIO.QualityIO.FastqSolexaWriter.to_string
    before: from Bio.SeqIO.QualityIO import as_fastq_solexa
    after: from Bio.SeqIO.QualityIO.FastqSolexaWriter import to_string
  - in: biopython 1.89
    why: Bio.SeqIO.QualityIO.as_qual became Bio.SeqIO.QualityIO.QualPhredWriter.to_string
    move:
      Bio.SeqIO.QualityIO.as_qual: Bio.SeqIO.QualityIO.QualPhredWriter.to_string
    before: from Bio.SeqIO.QualityIO import as_qual
    after: from Bio.SeqIO.QualityIO.QualPhredWriter import to_string
  - in: biopython 1.89
    why: Bio.SeqIO.TabIO.as_tab became Bio.SeqIO.TabIO.TabWriter.to_string
    move:
      Bio.SeqIO.TabIO.as_tab: Bio.SeqIO.TabIO.TabWriter.to_string
    before: from Bio.SeqIO.TabIO import as_tab
    after: from Bio.SeqIO.TabIO.TabWriter import to_string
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
