package dev.coppice.sample.transfers;

/** An order to move money. Sending the same {@code id} again moves nothing more, so a client may retry. */
record Transfer(String id, int from, int to, long amount) {}
