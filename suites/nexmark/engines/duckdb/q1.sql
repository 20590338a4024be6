SELECT auction, bidder, 0.908 * price::DECIMAL(19, 0) AS price, dateTime, extra FROM bid
