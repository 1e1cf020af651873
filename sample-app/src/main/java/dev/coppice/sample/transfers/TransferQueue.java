package dev.coppice.sample.transfers;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsClient;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.databind.json.JsonMapper;

/** A plain JMS consumer, on a broker in this process. Each delivery is a root, under {@code coppice.jms.timeout}. */
@Component
class TransferQueue {
    private static final Logger LOG = LoggerFactory.getLogger(TransferQueue.class);
    private static final String QUEUE = "transfers";

    private final JmsClient jms;
    private final JsonMapper json;
    private final Ledger ledger;

    TransferQueue(JmsClient jms, JsonMapper json, Ledger ledger) {
        this.jms = jms;
        this.json = json;
        this.ledger = ledger;
    }

    void add(Transfer transfer) {
        jms.destination(QUEUE).send(json.writeValueAsString(transfer));
    }

    /** Any other failure, a cancellation included, has the message delivered again. */
    @JmsListener(id = QUEUE, destination = QUEUE)
    void book(String message) {
        Transfer transfer = json.readValue(message, Transfer.class);
        try {
            ledger.book(transfer);
        } catch (DuplicateKeyException repeated) {
            LOG.info("Transfer {} is booked already.", transfer.id());
        } catch (ResponseStatusException refused) {
            LOG.warn("Transfer {} is refused. {}", transfer.id(), refused.getReason());
        }
    }
}
