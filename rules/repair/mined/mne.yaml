# Written by scripts/mine-catalogue.js.
entries:
  - in: mne 0.10
    why: make_field_map's trans_fname became trans
    only:
      f: ^mne\.(.*\.)?make_field_map$
    rewrite:
      $f(trans_fname=$v, $$rest): $f(trans=$v, $$rest)
    before: from mne import make_field_map; make_field_map(trans_fname=None)
    after: from mne import make_field_map; make_field_map(trans=None)
  - in: mne 0.10
    why: make_forward_solution's mri became trans
    only:
      f: ^mne\.(.*\.)?make_forward_solution$
    rewrite:
      $f(mri=$v, $$rest): $f(trans=$v, $$rest)
    before: from mne import make_forward_solution; make_forward_solution(mri=None)
    after: from mne import make_forward_solution; make_forward_solution(trans=None)
  - in: mne 1.10
    why: match_channel_orders's raws became insts
    only:
      f: ^mne\.(.*\.)?match_channel_orders$
    rewrite:
      $f(raws=$v, $$rest): $f(insts=$v, $$rest)
    before: from mne import match_channel_orders; match_channel_orders(raws=None)
    after: from mne import match_channel_orders; match_channel_orders(insts=None)
  - in: mne 0.10
    why: read_bem_surfaces's add_geom became patch_stats
    only:
      f: ^mne\.(.*\.)?read_bem_surfaces$
    rewrite:
      $f(add_geom=$v, $$rest): $f(patch_stats=$v, $$rest)
    before: from mne import read_bem_surfaces; read_bem_surfaces(add_geom=None)
    after: from mne import read_bem_surfaces; read_bem_surfaces(patch_stats=None)
  - in: mne 0.10
    why: read_source_spaces's add_geom became patch_stats
    only:
      f: ^mne\.(.*\.)?read_source_spaces$
    rewrite:
      $f(add_geom=$v, $$rest): $f(patch_stats=$v, $$rest)
    before: from mne import read_source_spaces; read_source_spaces(add_geom=None)
    after: from mne import read_source_spaces; read_source_spaces(patch_stats=None)
  - in: mne 1.1
    why: write_events's event_list became events
    only:
      f: ^mne\.(.*\.)?write_events$
    rewrite:
      $f(event_list=$v, $$rest): $f(events=$v, $$rest)
    before: from mne import write_events; write_events(event_list=None)
    after: from mne import write_events; write_events(events=None)
  - in: mne 0.22
    why: mne.channels.read_dig_captrack became mne.channels.read_dig_captrak
    move:
      mne.channels.read_dig_captrack: mne.channels.read_dig_captrak
    before: from mne.channels import read_dig_captrack
    after: from mne.channels import read_dig_captrak
  - in: mne 0.10
    why: mne.evoked.merge_evoked became mne.evoked.combine_evoked
    move:
      mne.evoked.merge_evoked: mne.evoked.combine_evoked
    before: from mne.evoked import merge_evoked
    after: from mne.evoked import combine_evoked
  - in: mne 0.10
    why: summarize_clusters_stc's vertno became vertices
    only:
      f: ^mne\.(.*\.)?summarize_clusters_stc$
    rewrite:
      $f(vertno=$v, $$rest): $f(vertices=$v, $$rest)
    before: from mne.stats import summarize_clusters_stc; summarize_clusters_stc(vertno=None)
    after: from mne.stats import summarize_clusters_stc; summarize_clusters_stc(vertices=None)
  - in: mne 0.10
    why: morlet's Fs became sfreq
    only:
      f: ^mne\.(.*\.)?morlet$
    rewrite:
      $f(Fs=$v, $$rest): $f(sfreq=$v, $$rest)
    before: from mne.time_frequency import morlet; morlet(Fs=None)
    after: from mne.time_frequency import morlet; morlet(sfreq=None)
  - in: mne 0.10
    why: plot_evoked_topomap's format became cbar_fmt
    only:
      f: ^mne\.(.*\.)?plot_evoked_topomap$
    rewrite:
      $f(format=$v, $$rest): $f(cbar_fmt=$v, $$rest)
    before: from mne.viz import plot_evoked_topomap; plot_evoked_topomap(format=None)
    after: from mne.viz import plot_evoked_topomap; plot_evoked_topomap(cbar_fmt=None)
  - in: mne 0.10
    why: mne.viz.plot_raw_psds became mne.viz.plot_raw_psd
    move:
      mne.viz.plot_raw_psds: mne.viz.plot_raw_psd
    before: from mne.viz import plot_raw_psds
    after: from mne.viz import plot_raw_psd
  - in: mne 0.10
    why: plot_tfr_topomap's format became cbar_fmt
    only:
      f: ^mne\.(.*\.)?plot_tfr_topomap$
    rewrite:
      $f(format=$v, $$rest): $f(cbar_fmt=$v, $$rest)
    before: from mne.viz import plot_tfr_topomap; plot_tfr_topomap(format=None)
    after: from mne.viz import plot_tfr_topomap; plot_tfr_topomap(cbar_fmt=None)
