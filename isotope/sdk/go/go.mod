module assay/isotope

go 1.19
