"""Words that end the names of fields, and are hardly ever somebody's name or handle."""

from profiler.infer import vocabulary as v
from profiler.infer.privacy import operational_words as known

_OTHERS = v.word_set("""
    url uri href link path page screen referrer referer domain hostname query search term keyword slug subject text
    summary description title label tag tags caption name username firstname lastname fullname
    coupon voucher promo promotion offer discount refund payment invoice receipt subscription trial cart basket checkout
    order purchase charge payout transfer deposit shipping shipment delivery tracking billing subtotal net gross vat
    tariff interval frequency limit threshold quota capacity offset cursor lsn txid scn op operation schema table
    database db topic partition queue connector error exception warning result outcome response request header retry
    attempt timeout variant experiment feature option setting config preference permission role scope consent
    agent library manufacturer network timezone tz locale format encoding extension resolution viewport density
    image photo avatar video icon logo thumbnail attachment asset article post topic thread sku unit currency
    enabled disabled active inactive archived visible hidden public private default test live livemode sandbox success
    failed paid refunded captured confirmed approved accepted completed done valid verified anonymous bot
    gclid fbclid msclkid utm trait traits geo coordinate position direction heading altitude accuracy battery signal
    humidity pressure voltage current power energy cpu memory disk load usage percentile mrr arr ltv seat license
    organization organisation workspace project environment env merchant partner provider gateway processor
    card bank wallet funding fingerprint affiliation collection catalog inventory fulfillment fulfilment shipper
    from min max first next previous target input output entity resource profile identity item line entry
""")
FIELD_WORDS = _OTHERS.union(
    *(v.ID_WORDS, v.NUMBER_WORDS, v.COMMON_COLUMNS, v.LINK_WORDS, v.VERSIONS, v.ENVELOPES, v.QUANTITIES),
    *(v.CALENDAR_PARTS, v.COORDINATES, v.THINGS, v.RELEASES, v.NAMED_BY_NUMBER, v.DIALLED, v.TIME_WORDS),
    *(v.EVENT_TIMES, v.CREATION_TIMES, v.CHANGE_TIMES, v.LOAD_TIMES, v.PLANNED_TIMES, v.CLOSING_TIMES, v.BIRTH_TIMES),
    *(v.ENTITIES, v.STATUSES, v.PERSONAL, v.PAY, v.PEOPLE, v.FREE_TEXT, known.AMOUNTS, known.FLAGS),
    ("gender", "sex"),
)
