package dev.coppice.sample.transfers;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.server.ResponseStatusException;

/** Plain transactional JDBC. If the request is cancelled before the commit, the transfer is rolled back. */
@Repository
class Ledger {
    private final JdbcClient jdbc;

    Ledger(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @Transactional
    void book(Transfer transfer) {
        jdbc.sql("insert into transfer values (:id, :from, :to, :amount)").paramSource(transfer).update();
        // In the order of the accounts, so that opposite transfers cannot deadlock.
        new TreeMap<>(Map.of(transfer.from(), -transfer.amount(), transfer.to(), transfer.amount())).forEach(this::add);
    }

    private void add(int account, long amount) {
        int changed = jdbc.sql("update account set balance = balance + :amount where id = :id and balance >= :needed")
                .params(Map.of("amount", amount, "id", account, "needed", -amount)).update();
        if (changed == 0) {
            throw new ResponseStatusException(
                    HttpStatus.UNPROCESSABLE_CONTENT, "Account " + account + " does not exist, or lacks the money.");
        }
    }

    Transfer find(String id) {
        return jdbc.sql("select id, payer, payee, amount from transfer where id = ?").param(id)
                .query((row, _) -> new Transfer(row.getString(1), row.getInt(2), row.getInt(3), row.getLong(4)))
                .single();
    }

    List<Account> accounts() {
        return jdbc.sql("select id, balance from account order by id")
                .query((row, _) -> new Account(row.getInt(1), row.getLong(2))).list();
    }

    record Account(int id, long balance) {}
}
