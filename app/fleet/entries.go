package fleet

import (
	"context"
	"errors"
	"maps"
	"strconv"
	"time"

	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// maxAmount is the most that the schema takes for an entry or a cap.
const maxAmount = 1_000_000 * policies.Dollar

// reserve returns what was granted, which is nothing if the charge does not fit under the meter.
func (d *database) reserve(ctx context.Context, id string, charge guard.Spend, ownCap *policies.Money) (granted policies.Money, meter guard.Meter, err error) {
	var lower string
	if ownCap != nil {
		lower = digits(*ownCap)
	}
	err = d.use(ctx, func(ctx context.Context) error {
		rows, err := d.query(ctx, 3, `SELECT granted, spent, cap FROM gatehouse.reserve($1, $2, $3, $4)`,
			id, digits(charge.Least), digits(charge.Worst), lower)
		if err != nil {
			return err
		}
		row := rows[0]
		if errors.Join(scan(row[0], &granted), scan(row[1], &meter.Spent), scan(row[2], &meter.Cap)) != nil || granted > charge.Worst {
			return errReply
		}
		return nil
	})
	return granted, meter, err
}

// settle returns at once. The figure is stored before any later reservation, and tried until it is or ctx ends.
func (d *database) settle(ctx context.Context, id string, cost policies.Money) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unsettled[id] = min(cost, maxAmount)
	if !d.settling {
		d.settling = true
		go d.keepSettling(ctx)
	}
}

func (d *database) keepSettling(ctx context.Context) {
	for d.stillSettling() {
		if d.use(ctx, nil) != nil {
			select {
			case <-time.After(rest):
			case <-ctx.Done():
				return
			}
		}
	}
}

func (d *database) stillSettling() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.settling = len(d.unsettled) > 0
	return d.settling
}

func (d *database) waiting() map[string]policies.Money {
	d.mu.Lock()
	defer d.mu.Unlock()
	return maps.Clone(d.unsettled)
}

func (d *database) storeSettlements(ctx context.Context) error {
	for id, cost := range d.waiting() {
		// It answers false, and changes nothing, if an earlier try arrived after all.
		if _, err := d.query(ctx, 1, `SELECT gatehouse.settle($1, $2)`, id, digits(cost)); err != nil {
			return err
		}
		d.mu.Lock()
		delete(d.unsettled, id)
		d.mu.Unlock()
	}
	return nil
}

// close gives the settlements that wait one more try. One that fails leaves its whole reservation spent.
func (d *database) close() {
	if len(d.waiting()) > 0 {
		_ = d.use(context.Background(), nil)
	}
	d.turn <- struct{}{}
	d.hangUp()
	<-d.turn
}

func digits(amount policies.Money) string { return strconv.FormatInt(int64(amount), 10) }

func scan(field []byte, amount *policies.Money) error {
	number, err := strconv.ParseUint(string(field), 10, 63)
	*amount = policies.Money(number)
	return err
}
