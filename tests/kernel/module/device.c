/* /dev/qp0: the records that pass between an adapter and the program that plays it. */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>

#include "adapter.h"

enum { MOST_UNREAD = 8192, PATIENCE_MS = 30000 };

struct unread {
    struct list_head link;
    struct qp0_record record;
};

struct question {
    struct list_head link;
    struct qp0_record *record;
    struct completion done;
    bool answered;
};

/* With the lock held. What the program is too slow to read is lost, as on a wire. */
bool qp0_tell(struct adapter *adapter, const struct qp0_record *record)
{
    struct unread *item;

    if (adapter->unread_count >= MOST_UNREAD)
        return false;
    item = kmalloc(sizeof(*item), GFP_ATOMIC);
    if (!item)
        return false;
    item->record = *record;
    list_add_tail(&item->link, &adapter->unread);
    adapter->unread_count++;
    wake_up_interruptible(&adapter->readable);
    return true;
}

/* Sleeps until the program has replaced the record with its answer. */
bool qp0_ask(struct adapter *adapter, struct qp0_record *record)
{
    struct question question = {.record = record};
    bool asked;

    init_completion(&question.done);
    spin_lock_irq(&adapter->lock);
    record->serial = ++adapter->serial;
    asked = adapter->answering && qp0_tell(adapter, record);
    list_add_tail(&question.link, &adapter->questions);
    spin_unlock_irq(&adapter->lock);
    if (asked)
        wait_for_completion_timeout(&question.done, msecs_to_jiffies(PATIENCE_MS));
    spin_lock_irq(&adapter->lock);
    list_del(&question.link);
    spin_unlock_irq(&adapter->lock);
    return question.answered;
}

/* With the lock held. */
static int take_answer(struct adapter *adapter, const struct qp0_record *record)
{
    struct question *question;

    list_for_each_entry (question, &adapter->questions, link) {
        if (question->record->serial == record->serial && !question->answered) {
            *question->record = *record;
            question->answered = true;
            complete(&question->done);
            return 0;
        }
    }
    return -ETIMEDOUT;
}

static ssize_t on_write(struct file *file, const char __user *from, size_t size, loff_t *position)
{
    struct adapter *adapter = file->private_data;
    struct qp0_record record;
    int error = -EINVAL;

    if (size != sizeof(record))
        return -EINVAL;
    if (copy_from_user(&record, from, size))
        return -EFAULT;
    if (record.type == QP0_STATE)
        return qp0_take_state(adapter, (const struct qp0_state *)record.data) ?: (ssize_t)size;
    spin_lock_irq(&adapter->lock);
    if (record.type == QP0_WIRE)
        error = qp0_take_mad(adapter, &record);
    else if (record.type == QP0_LOCAL || record.type == QP0_CAPABILITIES)
        error = take_answer(adapter, &record);
    spin_unlock_irq(&adapter->lock);
    return error ?: (ssize_t)size;
}

static struct unread *next_unread(struct adapter *adapter)
{
    struct unread *item;

    spin_lock_irq(&adapter->lock);
    item = list_first_entry_or_null(&adapter->unread, struct unread, link);
    if (item) {
        list_del(&item->link);
        adapter->unread_count--;
    }
    spin_unlock_irq(&adapter->lock);
    return item;
}

static ssize_t on_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
    struct adapter *adapter = file->private_data;
    struct unread *item;
    ssize_t result;

    if (size < sizeof(item->record))
        return -EINVAL;
    while (!(item = next_unread(adapter))) {
        if (file->f_flags & O_NONBLOCK)
            return -EAGAIN;
        if (wait_event_interruptible(adapter->readable, READ_ONCE(adapter->unread_count)))
            return -ERESTARTSYS;
    }
    result = sizeof(item->record);
    if (copy_to_user(to, &item->record, sizeof(item->record)))
        result = -EFAULT;
    kfree(item);
    return result;
}

static __poll_t on_poll(struct file *file, poll_table *table)
{
    struct adapter *adapter = file->private_data;

    poll_wait(file, &adapter->readable, table);
    return EPOLLOUT | EPOLLWRNORM | (READ_ONCE(adapter->unread_count) ? EPOLLIN | EPOLLRDNORM : 0);
}

static int on_open(struct inode *inode, struct file *file)
{
    struct adapter *adapter = ib_alloc_device(adapter, ib);

    if (!adapter)
        return -ENOMEM;
    mutex_init(&adapter->changing);
    spin_lock_init(&adapter->lock);
    INIT_LIST_HEAD(&adapter->unread);
    INIT_LIST_HEAD(&adapter->questions);
    init_waitqueue_head(&adapter->readable);
    file->private_data = adapter;
    return stream_open(inode, file);
}

static int on_release(struct inode *inode, struct file *file)
{
    struct adapter *adapter = file->private_data;
    struct question *question;
    struct unread *item;

    spin_lock_irq(&adapter->lock);
    adapter->answering = false;
    list_for_each_entry (question, &adapter->questions, link)
        complete(&question->done);
    spin_unlock_irq(&adapter->lock);
    if (adapter->registered)
        ib_unregister_device(&adapter->ib);
    while ((item = next_unread(adapter)))
        kfree(item);
    ib_dealloc_device(&adapter->ib);
    return 0;
}

static const struct file_operations operations = {
    .owner = THIS_MODULE,
    .open = on_open,
    .release = on_release,
    .read = on_read,
    .write = on_write,
    .poll = on_poll,
};

static struct miscdevice node = {.minor = MISC_DYNAMIC_MINOR, .name = "qp0", .fops = &operations};
module_misc_device(node);

MODULE_DESCRIPTION("InfiniBand adapters whose firmware and cable are a program");
MODULE_LICENSE("Dual BSD/GPL");
