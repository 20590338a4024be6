-- A model-written CSV file with quotes and an empty field, to scan and to look up.
CREATE TABLE products (id INT, name STRING, category STRING, price DECIMAL(8, 2))
WITH ('connector' = 'filesystem', 'path' = '${data}/products.csv', 'format' = 'csv', 'csv.null-literal' = '');

CREATE TABLE product_lookup (id INT, name STRING, category STRING, price DECIMAL(8, 2))
WITH ('connector' = '${lookup}', 'path' = '${data}/products.csv', 'format' = 'csv', 'csv.null-literal' = '');
