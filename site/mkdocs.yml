# scripts/make_site runs this, from the checkout's root.
site_name: pelwave
docs_dir: ../build/site-pages
site_dir: ../build/site
use_directory_urls: false

theme:
  name: material
  font: false
  features: [navigation.tabs, navigation.footer, toc.integrate, content.code.copy]

extra_css: [wide.css]

validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn

markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [../python]
          options:
            show_root_heading: true
            show_if_no_docstring: true
            show_source: false
            show_signature_annotations: true
            separate_signature: true
            merge_init_into_class: true
            inherited_members: true
            filters: public
  - mkdoxy:
      save-api: build/site-doxygen
      projects:
        c:
          src-dirs: include/pelwave/pelwave.h
          doxy-cfg: {OPTIMIZE_OUTPUT_FOR_C: true, TYPEDEF_HIDES_STRUCT: true, EXTRACT_ALL: true}
        cpp:
          src-dirs: include/pelwave
          doxy-cfg:
            FILE_PATTERNS: "*.hpp"
            EXTRACT_ALL: true
            EXCLUDE_SYMBOLS: "pelwave::detail"
            MACRO_EXPANSION: true
            PREDEFINED: "PELWAVE_API= PELWAVE_HIDDEN="

not_in_nav: |
  /c/
  /cpp/

nav:
  - Start:
      - Overview: README.md
      - docs/installing.md
      - docs/tutorial.md
      - docs/openjpeg.md
      - docs/from-other-tools.md
      - docs/troubleshooting.md
      - docs/glossary.md
  - Guides:
      - docs/dicom.md
      - docs/slides.md
      - docs/satellite.md
      - docs/cinema.md
      - docs/archives.md
      - docs/opencl.md
  - Codec:
      - docs/command-line.md
      - docs/encoding.md
      - docs/profiles.md
      - docs/decoding.md
      - docs/transcoding.md
      - docs/sequences.md
      - docs/files.md
      - docs/colour.md
      - docs/metadata.md
      - docs/imperfect-files.md
      - docs/devices.md
  - Programming:
      - docs/python.md
      - docs/library.md
      - docs/c.md
      - docs/images.md
      - docs/expressions.md
      - docs/kernels.md
      - docs/opengl.md
      - docs/fields.md
  - Reference:
      - Python: reference/python.md
      - C functions: c/pelwave_8h.md
      - C structs: c/annotated.md
      - C++ functions: cpp/namespacepelwave.md
      - C++ classes: cpp/annotated.md
      - C++ headers: cpp/files.md
  - Performance:
      - docs/real-work.md
      - docs/performance.md
      - docs/cpu-performance.md
      - docs/picture-quality.md
      - docs/image-performance.md
      - docs/field-accuracy.md
  - Project:
      - docs/platforms.md
      - docs/stability.md
      - docs/conformance.md
      - SECURITY.md
      - CONTRIBUTING.md
      - docs/testing.md
      - docs/architecture.md
      - docs/block-coders.md
