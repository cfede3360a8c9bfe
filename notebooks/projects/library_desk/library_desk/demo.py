"""Three invented users, for the first start and for the case file."""

from .shelves import Shelves

DOCUMENTS = {
    "ann": {
        "lease.md": """# Lease: 12 Willow Lane
The rent is 4200 yuan a month, due on the first day.
The deposit is 8400 yuan.
The lease ends on 2027-06-30, and notice must be given 60 days before that.
Cats are allowed, and dogs are not.""",
        "laptop.md": """# Laptop receipt
The laptop cost 6999 yuan at Harbour Electronics.
It was delivered on 2027-03-10, and we accept a return for 14 days after that.
The warranty lasts 2 years, and does not cover water damage.""",
        "chengdu trip.md": """# Chengdu trip
Train G71 leaves Xi'an at 08:15.
The hotel is the Bamboo Inn, with booking code BX4471.
Panda Base tickets are 55 yuan, and must be booked ahead.""",
        "pottery.md": """# Pottery course
The course starts on 2027-04-12 and has 8 classes, in room C204.
The fee is 1280 yuan, and clay is 150 yuan extra.
To get a refund, withdraw 21 days before the start.""",
    },
    "ben": {
        "lease.md": """# Lease: 3 Station Road
The rent is 6100 yuan a month.
The lease ends on 2027-09-30, and notice must be given 30 days before that.
The door code is 7391.""",
        "salary.md": """# Offer letter
The salary is 23000 yuan a month.
There are 15 days of paid holiday a year.""",
        "car.md": """# Car insurance
Policy PA-88213 costs 3650 yuan a year, and the excess is 500 yuan.
For a breakdown, ring 555-0142.
The accident happened on 2027-01-18. A claim must be filed within 45 days.""",
    },
    "mei": {
        "租房合同.md": """# 租房合同：桂花巷 8 号
每月租金 3500 元，每月 5 日前支付。
押金为 7000 元。
合同于 2027-08-31 到期，退租须提前 45 天通知。""",
        "报销制度.md": """# 报销制度
出差住宿每晚最多报销 450 元。
出差餐费每天补助 100 元。""",
        "体检通知.md": """# 体检通知
体检定于 2027-05-06，地点是门诊楼 308 室。
检查前须空腹 10 小时，报告 5 个工作日后可取。
如需改期，须提前 12 天联系前台。""",
        "冰箱发票.md": """# 冰箱发票
型号 BCD-470，售价 4599 元，另收运费 60 元。
于 2027-02-16 签收，签收后 30 天内可以换货。
整机保修 3 年，压缩机保修 10 年。""",
    },
}
EXAMPLES = {
    "ann": [
        "How much is the rent?",
        "What is the last day to give notice on the lease?",
        "Remember that I am allergic to peanuts.",
    ],
    "ben": ["What is the door code?", "How many days of holiday do I get?"],
    "mei": ["每月租金是多少？", "退租最晚哪天通知？", "请记住：我对花生过敏。"],
}


def add_demo_users(shelves: Shelves) -> list[str]:
    for user, files in DOCUMENTS.items():
        documents = shelves.of(user).documents
        for name, text in files.items():
            documents.put(name, f"{text}\n".encode())
        documents.refresh()
    return list(DOCUMENTS)


def examples_for(user: str, documents: list[str]) -> list[str]:
    """Questions to try, for as long as a demo user has the first of the demo's documents."""
    return EXAMPLES[user] if user in EXAMPLES and next(iter(DOCUMENTS[user])) in documents else []
