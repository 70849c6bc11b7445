GRANT SELECT ON stay.payments, stay.providers TO stay_reader;
GRANT EXECUTE ON FUNCTION stay.payment_status TO stay_app;
GRANT EXECUTE ON FUNCTION stay.pay, stay.set_deposit, stay.refund, stay.set_host, stay.report_disbursement,
    stay.retry_disbursement, stay.revert_destination TO stay_app;

-- These show where hosts' money goes.
GRANT SELECT ON stay.hosts, stay.disbursements TO stay_app;

GRANT EXECUTE ON FUNCTION stay.claim_operations TO stay_worker;
GRANT EXECUTE ON FUNCTION stay.report_operation TO stay_worker, stay_app;
GRANT SELECT ON stay.operations TO stay_admin;
GRANT EXECUTE ON FUNCTION stay.define_provider TO stay_admin;

GRANT SELECT ON stay.damage_deposits TO stay_reader;
GRANT EXECUTE ON FUNCTION stay.quote_damage_deposit TO stay_reader;
GRANT EXECUTE ON FUNCTION stay.set_damage_deposit, stay.damage_status, stay.secure_damage_deposit, stay.claim_damage,
    stay.answer_damage_claim, stay.release_damage_deposit, stay.report_damage_deposit TO stay_app;
GRANT EXECUTE ON FUNCTION stay.decide_damage_claim TO stay_admin;

GRANT SELECT ON stay.chargebacks TO stay_reader;
GRANT EXECUTE ON FUNCTION stay.record_chargeback, stay.reverse_chargeback TO stay_app;
GRANT EXECUTE ON FUNCTION stay.assign_chargeback TO stay_admin;
