package dev.coppice.sample.transfers;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Takes transfers, and shows the balances. */
@RestController
class TransferController {
    private static final long MAX_AMOUNT = 1_000_000_000;

    private final Ledger ledger;
    private final TransferQueue queue;

    TransferController(Ledger ledger, TransferQueue queue) {
        this.ledger = ledger;
        this.queue = queue;
    }

    @PostMapping("/transfers")
    Transfer transfer(@RequestBody Order order) {
        Transfer transfer = order.checked();
        try {
            ledger.book(transfer);
        } catch (DuplicateKeyException repeated) {
            if (!ledger.find(transfer.id()).equals(transfer)) {
                throw new ResponseStatusException(HttpStatus.CONFLICT, "Another transfer has that id.");
            }
        }
        return transfer;
    }

    @PostMapping("/transfers/queued")
    @ResponseStatus(HttpStatus.ACCEPTED)
    Transfer enqueue(@RequestBody Order order) {
        Transfer transfer = order.checked();
        queue.add(transfer);
        return transfer;
    }

    @GetMapping("/accounts")
    List<Ledger.Account> accounts() {
        return ledger.accounts();
    }

    record Order(@Nullable String id, int from, int to, long amount) {
        Transfer checked() {
            if (from == to || amount < 1 || amount > MAX_AMOUNT || (id != null && !id.matches("[\\w-]{1,64}"))) {
                throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "A transfer needs two different accounts, an "
                        + "amount from 1 to " + MAX_AMOUNT + " and, if any, an id of up to 64 letters and digits.");
            }
            return new Transfer(id != null ? id : UUID.randomUUID().toString(), from, to, amount);
        }
    }
}
