module assay/nexmark

go 1.19

require assay/isotope v0.0.0

replace assay/isotope => ../../../isotope/sdk/go
